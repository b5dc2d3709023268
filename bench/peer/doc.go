// Package peer runs cua-driver, the tool that deskhand is measured against, on
// a test desktop. It installs the version in package-lock.json at first use.
package peer
