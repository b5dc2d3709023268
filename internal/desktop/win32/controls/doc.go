// Package controls reads and drives Windows' classic controls and menus by their
// own messages. That works in a window that is not active, and needs no
// accessibility support. Windows of any other class are read through MSAA.
//
// Every function blocks, and must run in the multithreaded apartment.
package controls
