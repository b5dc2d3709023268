// Package uia reads and drives windows through UI Automation. A read is one
// cached request for the whole subtree, since every uncached property is a call
// into the other process.
//
// Every function blocks, and must run in the multithreaded apartment.
package uia
