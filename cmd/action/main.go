// Command action is lensgate as a GitHub Action; see action.yml.
package main

import (
	"os"

	"github.com/lensgate/lensgate/internal/action"
)

func main() { os.Exit(action.Main()) }
