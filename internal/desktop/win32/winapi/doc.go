// Package winapi binds the parts of the Windows API that golang.org/x/sys
// lacks, for 64-bit Windows and without cgo. A constant has its C name without
// the underscores, by which the headers test finds and checks it.
package winapi
