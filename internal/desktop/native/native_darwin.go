package native

import (
	"context"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos"
)

func open(ctx context.Context) (*desktop.Backend, error) { return macos.Open(ctx) }

// Grants tells what the system allows this process, without asking the person.
func Grants() desktop.Grants { return macos.Grants() }

// Main runs program and returns its result, while the back end has the main
// thread. It must be called on the main goroutine.
func Main(program func() int) int { return macos.Main(program) }
