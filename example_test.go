package lensgate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/lensgate/lensgate"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/pipeline"
)

// agreeable stands where a real program would call a model's API.
type agreeable struct{}

func (agreeable) Complete(context.Context, pipeline.Call) (pipeline.Response, error) {
	return pipeline.Response{Text: `{"verdict": "clean", "security": "none found", "data_integrity": "none found", "findings": []}`}, nil
}

// This reviews the last commit with a lens and a model of the caller's own.
func ExampleReview() {
	dir := repositoryWithTwoCommits()
	defer func() { _ = os.RemoveAll(dir) }()

	r, err := lensgate.Review(context.Background(), lensgate.Options{
		Dir:    dir,
		Range:  "HEAD~1...HEAD",
		Lenses: []lenses.Lens{{ID: "money", Brief: "Look only for amounts of money that are kept as floats."}},
		Model:  &lensgate.Model{Name: "in-house", Client: agreeable{}},
		Env:    []string{}, // so that nobody's own config changes the example
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(r.Gate.Decision, r.Files[0].Path, r.Files[0].ReadBy)
	// Output: pass price.py [correctness security performance simplicity tests money]
}

func repositoryWithTwoCommits() string {
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "price.py"), []byte("CENTS = 199\n"), 0o666)
	}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "-m", "Start"}, {"add", "."}, {"commit", "-m", "Add a price"}} {
		if err == nil {
			git := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Example", "-c", "user.email=example@example.com"}, args...)...)
			git.Env = []string{}
			err = git.Run()
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir
}
