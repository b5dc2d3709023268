// Package bench measures deskhand through MCP beside cua-driver, on real apps on
// a private desktop. `make bench` prints a Markdown table of each figure beside
// its target, and `make bench RUN=Read/mousepad` runs one scenario.
//
// A scenario is a benchmark function that adds rows with compare or limit, and its
// races to the means of observing or acting. It fails if deskhand did not do the
// work, and never for being slow.
package bench
