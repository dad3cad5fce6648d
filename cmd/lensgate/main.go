// Command lensgate reviews a change from the terminal.
package main

import (
	"os"

	"github.com/lensgate/lensgate/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
