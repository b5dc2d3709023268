// Command deskhand lets AI agents see and operate desktop windows in the background.
package main

import (
	"os"

	"deskhand/internal/cli"
	"deskhand/internal/desktop/native"
)

func main() { os.Exit(native.Main(cli.Main)) }
