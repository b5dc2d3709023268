//go:build !darwin

package native

// Main runs program and returns its result. Only macOS needs the main thread.
func Main(program func() int) int { return program() }
