//go:build !unix

package wire

import (
	"context"
	"errors"
)

// CallHeld needs a system that passes file descriptors.
func CallHeld(context.Context, string, string, Method, ...any) (*Conn, *Call, error) {
	return nil, nil, errors.ErrUnsupported
}
