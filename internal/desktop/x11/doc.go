// Package x11 is the back end for an X server: windows, pictures, input and the
// state of the session. It speaks the protocol itself and runs no other program.
//
// Background input comes from a pointer and keyboard of our own (seat.go), which
// are lent to one app at a time (lease.go). Whatever would outlast a killed
// process is noted on the server first (journal.go), and a second process undoes
// it (guard.go). docs/linux.md explains the whole.
package x11
