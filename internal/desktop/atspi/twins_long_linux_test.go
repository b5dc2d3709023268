//go:build long

package atspi_test

import (
	"testing"

	"deskhand/internal/testdesk"
)

// In some runs GTK 4.8's twins cannot be told apart even by the focus, and stay refused.
func TestGTK4TwinWindowsAreNotConfused(t *testing.T) { tellTwinsApart(t, testdesk.GTK4) }
