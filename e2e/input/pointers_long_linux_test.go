//go:build long

package input

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestFirefoxDropsWhatIsDragged(t *testing.T) { dropsParcels(t, (*testdesk.Desk).Firefox) }
