package browser

import (
	"errors"
	"os"
)

// Windows has no named pipe that a browser would hold open by itself, so apps are
// launched there without DevTools.

func browserEnds(string) ([]*os.File, error) { return nil, errors.ErrUnsupported }

func openPipe(string) (transport, error) { return nil, errors.ErrUnsupported }
