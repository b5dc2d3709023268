// Package input tests background input on X11 through the real binary: that it
// reaches the right window exactly, leaves the person alone, and survives faults.
package input
