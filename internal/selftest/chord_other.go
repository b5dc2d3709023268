//go:build !linux

package selftest

// pressAsPerson has nothing to do: here foreground keys are the person's.
func pressAsPerson(string) (pressed bool, err error) { return false, nil }
