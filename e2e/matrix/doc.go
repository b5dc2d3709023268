// Package matrix tries every action on every toolkit through the real binary, and
// makes docs/support.md of the outcomes.
//
// A desktop joins by giving [Run] a [Stage] for each app. With UPDATE_SUPPORT=1 in
// the environment, the verdicts go to results/ and the page is written again.
package matrix
