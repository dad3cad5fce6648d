// Generate writes the catalogue's tables from the price list in LiteLLM's Python package.
// From the root of the repository:
//
//	pip download --no-deps litellm
//	go run ./internal/model/catalogue/generate litellm-*.whl
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func main() {
	folder := flag.String("to", "internal/model/catalogue", "the folder to write to")
	flag.Parse()
	if err := run(flag.Args(), *folder); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string, folder string) error {
	if len(args) != 1 {
		return errors.New("name one wheel of LiteLLM; `pip download --no-deps litellm` fetches it")
	}
	list, version, err := readWheel(args[0])
	if err != nil {
		return err
	}
	credit := fmt.Sprintf("# Generated from the price list of LiteLLM %s (MIT licence, Berri AI) on %s. DO NOT EDIT.\n",
		version, time.Now().Format(time.DateOnly))
	models := makersModels(list)
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "models.csv"), []byte(credit+formatModels(models)), 0o644),
		os.WriteFile(filepath.Join(folder, "surcharges.csv"), []byte(credit+formatSurcharges(list, models)), 0o644),
	)
}
