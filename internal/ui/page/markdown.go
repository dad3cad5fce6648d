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
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(linkRenderer{}, 0))),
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

// linkRenderer renders the nodes that point out of the page, so that none of them makes a request unasked.
type linkRenderer struct{}

func (linkRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindImage, renderImage)
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindAutoLink, renderAutoLink)
}

func renderImage(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
	markup := "]</span>"
	if entering {
		markup = `<span class="image">[image: `
	}
	_, err := w.WriteString(markup)
	return ast.WalkContinue, err
}

func renderLink(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	writeAnchorTag(w, node.(*ast.Link).Destination, entering)
	return ast.WalkContinue, nil
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	link := node.(*ast.AutoLink)
	writeAnchorTag(w, link.URL(source), entering)
	if entering {
		template.HTMLEscape(w, link.Label(source))
	}
	return ast.WalkContinue, nil
}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

// writeAnchorTag opens or closes a link, if its address is on the web.
func writeAnchorTag(w util.BufWriter, address []byte, entering bool) {
	if !webAddress.Match(address) {
		return
	}
	tag := "</a>"
	if entering {
		tag = `<a rel="noreferrer noopener" target="_blank" href="` + template.HTMLEscapeString(string(address)) + `">`
	}
	_, _ = w.WriteString(tag)
}
