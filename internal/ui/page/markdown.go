package page

import (
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var converter = sync.OnceValue(func() goldmark.Markdown {
	// Without the parsers for HTML, a tag is text like any other.
	without := func(all []util.PrioritizedValue, unwanted any) (kept []util.PrioritizedValue) {
		for _, p := range all {
			if p.Value != unwanted {
				kept = append(kept, p)
			}
		}
		return kept
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(outward{}, 0))),
	)
})

// Markdown renders a remark. An image is its alt text, and only a web address is a link.
func Markdown(remark string) template.HTML {
	var b strings.Builder
	if converter().Convert([]byte(remark), &b) != nil {
		return template.HTML(template.HTMLEscapeString(remark))
	}
	return template.HTML(b.String())
}

// Words returns a remark on one line, without its Markdown.
func Words(remark string) string {
	source := []byte(remark)
	var b strings.Builder
	// The walk fails only if its function does.
	_ = ast.Walk(converter().Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		if node.Type() == ast.TypeBlock {
			b.WriteString(" ")
		}
		switch n := node.(type) {
		case *ast.Text:
			b.Write(n.Value(source))
			if n.SoftLineBreak() || n.HardLineBreak() {
				b.WriteString(" ")
			}
		case *ast.AutoLink:
			b.Write(n.Label(source))
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			b.Write(n.Lines().Value(source))
		}
		return ast.WalkContinue, nil
	})
	return strings.Join(strings.Fields(b.String()), " ")
}

// outward renders the nodes that point out of the page.
type outward struct{}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

func (outward) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	link := func(w util.BufWriter, address []byte, entering bool) {
		if web := webAddress.Match(address); web && entering {
			_, _ = w.WriteString(`<a rel="noreferrer noopener" target="_blank" href="` + template.HTMLEscapeString(string(address)) + `">`)
		} else if web {
			_, _ = w.WriteString("</a>")
		}
	}
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
		_, err := w.WriteString(map[bool]string{true: `<span class="image">[image: `, false: "]</span>"}[entering])
		return ast.WalkContinue, err
	})
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		link(w, n.(*ast.Link).Destination, entering)
		return ast.WalkContinue, nil
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link(w, n.(*ast.AutoLink).URL(source), entering); entering {
			template.HTMLEscape(w, n.(*ast.AutoLink).Label(source))
		}
		return ast.WalkContinue, nil
	})
}
