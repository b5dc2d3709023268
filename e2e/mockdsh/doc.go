// Package mockdsh runs the DSH plugin in a stand-in for its host, for quick tests
// and benchmarks. It needs only the Node of Debian.
package mockdsh
