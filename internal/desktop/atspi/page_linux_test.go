package atspi_test

import (
	"regexp"
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/testdesk"
)

const article = `<title>Article</title><meta charset=utf-8>
<p>Read <b>the</b> <a href=#t>terms</a> before you <code>buy</code> 世界.</p>
<input placeholder=Search><input aria-label=Card id=cc name=number type=tel>
<div contenteditable aria-label=Editor><p>one</p><p>two</p></div>
<div style="height:3000px"></div>
<input aria-label=Far id=far value=beyond>
<footer>Small print<div style="position:fixed;bottom:0"><button>Accept cookies</button></div></footer>
<p>The end</p><p>Really</p><p>Truly</p>
<script>
onkeydown = (e) => { if (e.key == "f") { far.focus({preventScroll: true}); e.preventDefault() } };
getSelection().selectAllChildren(document.querySelector("p"));
</script>`

type browser = func(*testdesk.Desk, string, ...string) *testdesk.App

func TestPageIsWholeAtTheFirstRead(t *testing.T) { readsPageAtOnce(t, (*testdesk.Desk).Chromium) }

func TestLongPageCostsWhatIsInView(t *testing.T) { readsLongPage(t, (*testdesk.Desk).Chromium) }

func TestTextsThatStyleSetsApartAreNotJoined(t *testing.T) {
	keepsNumbersApart(t, (*testdesk.Desk).Chromium, "text \"12\"\ntext \"30\"")
}

func keepsNumbersApart(t *testing.T, launch browser, want string) {
	desk := testdesk.Start(t)
	app := launch(desk, desk.Serve(`<meta charset=utf-8><p><span style="margin-right:1em">12</span><span>30</span><p>un<b>believ</b>able
		<p style="letter-spacing:1em">😀 20<b>27</b><p style="width:3em;overflow-wrap:anywhere">98765432101`))
	text := render(open(t, desk, app.ID).shows(`text "unbelievable"`))
	for _, part := range []string{want, "😀 2027", "98765432101"} {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func readsPageAtOnce(t *testing.T, launch browser) {
	desk := testdesk.Start(t)
	url := desk.Serve(article)
	app := launch(desk, url)
	desk.AwaitWindow("Article")
	s := open(t, desk, app.ID)
	page := first(s.until(desktop.TreeOptions{}, "any tree", func(*desktop.Element) bool { return true }), `document "Article"`)
	if page == nil || !strings.HasPrefix(page.URL, url) {
		t.Fatalf("the first read gave the page %+v", page)
	}
	inOrder := `(?s)text "Read the"\nlink "terms"\ntext "before you.*buy.*世界\."\ntextbox "Search"\ntextbox "Card"\n` +
		`textbox "Editor" = "one\\ntwo"\n`
	if !regexp.MustCompile(inOrder).MatchString(render(page)) {
		t.Errorf("the page reads:\n%s", render(page))
	}
	if hint := first(page, `textbox "Card"`).Hint; !strings.Contains(hint, "tel") || !strings.Contains(hint, "cc") {
		t.Errorf("the hint is %q", hint)
	}
	lacks(t, s.shows(`button "Accept cookies"`, strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/")), "Far", "Small print")
	s.await(query("beyond"), `textbox "Far" = "beyond" offscreen`)
	s.until(desktop.TreeOptions{Selection: true}, "the selected paragraph", func(root *desktop.Element) bool {
		return first(root, "document").Selection == "Read the terms before you buy 世界."
	})

	app.Activate()
	desk.Person().Type("f")
	s.shows(`textbox "Far" = "beyond" focused offscreen`)
}

func readsLongPage(t *testing.T, launch browser) {
	const rows = 2000
	desk := testdesk.Start(t)
	s := open(t, desk, launch(desk, desk.Serve(testdesk.RowsPage(rows))).ID)
	s.until(desktop.TreeOptions{}, "every row to be counted", func(root *desktop.Element) bool {
		table := first(root, "table")
		return table != nil && len(table.Children)+table.After == rows
	})
	before, _ := s.client.Calls()
	lacks(t, s.shows(`link "open 1"`), "open 200")
	if after, _ := s.client.Calls(); after-before > rows {
		t.Errorf("a plain read made %d calls", after-before)
	}

	found := s.await(query("OPEN 1987"), `link "open 1987" offscreen`, "Item 1987.")
	lacks(t, found, "Item 1986.")
	s.act(first(found, `link "open 1987"`), desktop.Reveal, "")
	lacks(t, s.shows("link \"open 1987\"\n", " before=19"), `link "open 1"`)
	s.click(desk, s.inspect(`link "open 1987"`), 1)
	s.shows("#r1987")
}
