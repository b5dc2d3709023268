// Package hosts tests deskhand inside the real agent hosts, against a scripted model on
// loopback, and as it comes out of its packages. `make test-long` runs it.
package hosts
