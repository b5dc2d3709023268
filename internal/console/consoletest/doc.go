// Package consoletest drives the Computer page in a real Chromium, on Linux.
package consoletest
