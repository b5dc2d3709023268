// Package wgc takes one picture of a window through Windows.Graphics.Capture,
// which sees what the GPU draws, covered or not. It needs Windows 10 1903.
package wgc
