// Package e2e tests the built binary through a real MCP client, on real apps on a
// private desktop. A test believes the app or the X server, never the reply alone.
package e2e
