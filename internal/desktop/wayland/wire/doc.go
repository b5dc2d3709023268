// Package wire is a small Wayland client: a socket, objects and their messages.
// It knows no protocol beyond wl_display and wl_registry.
package wire
