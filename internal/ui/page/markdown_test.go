package page

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestARemarksWordsLackItsMarkdown(t *testing.T) {
	remark := "**Why** `a*b`,\nand [this](https://example.com) <b>?\n\n- one\n\n```go\nx := 1\n```"
	assert.Equal(t, "words", Words(remark), "Why a*b, and this <b>? one x := 1")
}
