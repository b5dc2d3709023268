package native

import (
	"context"

	"deskhand/internal/desktop/atspi"
)

// Restore undoes the changes to the desktop that outlast a back end.
func Restore(ctx context.Context) error {
	_, err := atspi.TurnOff(ctx, atspi.Options{})
	return err
}
