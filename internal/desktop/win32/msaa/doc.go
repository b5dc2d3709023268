// Package msaa reads and drives windows through Active Accessibility, the older
// interface, for the apps where UI Automation gives nothing or hangs.
//
// Its objects have no ids, so a ref is a window and a path of child positions.
// Every function blocks, and must run in the multithreaded apartment.
package msaa
