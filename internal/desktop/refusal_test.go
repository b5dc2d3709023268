package desktop_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"deskhand/internal/desktop"
)

func TestEveryErrorBecomesARefusalThatStartsWithItsCode(t *testing.T) {
	for err, want := range map[error]desktop.Code{
		fmt.Errorf("reading: %w", desktop.WindowGone.Errorf("it closed")):                 desktop.WindowGone,
		errors.Join(io.EOF, desktop.Protected.Errorf("no"), desktop.NotFound.Errorf("a")): desktop.Protected,
		fmt.Errorf("reading: %w", desktop.StaleElement):                                   desktop.StaleElement,
		fmt.Errorf("reading: %w", context.DeadlineExceeded):                               desktop.NotResponding,
		context.Canceled: desktop.Interrupted,
		io.EOF:           desktop.NotActionable,
	} {
		if r := desktop.AsRefusal(err); !errors.Is(r, want) || !strings.HasPrefix(r.Error(), string(want)+": ") {
			t.Errorf("%v became %v, want %s", err, r, want)
		}
	}
}
