// Command deskhand lets AI agents see and operate desktop windows in the background.
package main

import (
	"os"

	"deskhand/internal/cli"
)

func main() { os.Exit(cli.Main()) }
