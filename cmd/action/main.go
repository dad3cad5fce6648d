// Command action is lensgate as a GitHub Action; see action.yml.
package main

import (
	"os"

	"github.com/lensgate/lensgate/internal/app/action"
)

func main() { os.Exit(action.Main()) }
