//go:build long

package matrix

import (
	"testing"

	"deskhand/internal/testdesk"
)

func openCalc(t *testing.T, desk *testdesk.Desk) (testdesk.Window, []Action) { return desk.Calc().Window, nil }
