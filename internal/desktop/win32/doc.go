// Package win32 is the back end for 64-bit Windows 10 and later. It has run
// under Wine and against a fake of UI Automation, and never on real Windows.
//
// A tree comes from package uia, or else from packages controls and msaa.
// Pictures come from PrintWindow, package wgc or the screen. Background input is
// posted messages, and foreground input is SendInput.
package win32
