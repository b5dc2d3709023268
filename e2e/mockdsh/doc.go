// Package mockdsh runs the DSH plugin in a stand-in for its host, for quick tests
// and benchmarks. It needs only Node.js.
package mockdsh
