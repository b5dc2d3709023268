//go:build long

package e2e

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestOneCallSetsEachKindOfControlInOtherToolkits(t *testing.T) {
	setsControls(t, testdesk.Qt5, testdesk.Firefox)
}
