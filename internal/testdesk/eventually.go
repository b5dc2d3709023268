package testdesk

import (
	"reflect"
	"testing"
	"time"
)

// Patience is how long the rig waits for anything. It is long so that a loaded
// machine causes no failure.
const Patience = time.Minute

// poll reports whether done came true in time.
func poll(done func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 30*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Eventually waits until done is true, or ends the test.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	if !poll(done) {
		tb.Fatalf("waited in vain for %s", what)
	}
}

// EventuallyEqual waits until get returns want, or ends the test with the last value.
func EventuallyEqual[T any](tb testing.TB, what string, want T, get func() T) {
	tb.Helper()
	var got T
	if !poll(func() bool { got = get(); return reflect.DeepEqual(got, want) }) {
		tb.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}
