// Package wayland is the back end for Wayland desktops.
//
// Wayland gives a client no windows but its own, so each compositor has a route
// of its own behind one interface:
//
//	sway*.go    IPC, screencopy and virtual devices
//	gnome*.go   deskhand's shell extension and the RemoteDesktop and Screenshot portals
//	kwin*.go    a KWin script, ScreenShot2 and fake input
//	wlroots.go  labwc and the like: a task bar's list of windows, and keys
//	bare.go     any other: the windows that apps report, no pictures, no raw input
//
// What keeps raw input in its window is written once, in input.go.
package wayland
