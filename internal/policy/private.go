package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"deskhand/internal/desktop"
)

// privateWords are how browsers mark a private window, in lower case.
var privateWords = []string{
	"incognito", "incógnito", "inkognito", "incógnita", "inprivate", "private browsing", "private window", "(private)", "(guest)",
	"无痕", "無痕", "隐身", "隱身", "隐私浏览", "隱私瀏覽", "私密浏览", "私密瀏覽", "访客", "訪客",
	"シークレット", "プライベート", "시크릿", "사생활 보호",
	"navigation privée", "privater modus", "privates fenster", "privates surfen", "navegación privada", "navegação privativa",
	"navegação privada", "anônima", "anónima", "navigazione anonima", "privénavigatie", "tryb prywatny", "gizli", //nolint:misspell // It is Dutch.
	"инкогнито", "приватн", "анонімн", "ẩn danh", "riêng tư", "samaran", "penjelajahan pribadi",
}

// alwaysPrivate are browsers whose every window is private.
var alwaysPrivate = []string{"tor browser", "torbrowser", "org.torproject.*", "mullvad browser", "net.mullvad.mullvadbrowser"}

// Remember refuses a window that may be read but never stored: a private browsing
// window, or that of a browser which does not show enough to tell. tree is nil if
// it cannot be read.
func Remember(w desktop.Window, tree *desktop.Element) error {
	switch {
	case MatchApp(alwaysPrivate, w.App, w.AppID):
	case !IsBrowser(w):
		return nil
	case tree == nil || len(tree.Children) == 0:
	case titlesPrivate(browserPart(w.Title, tree)) || titlesPrivate(browserPart(tree.Name, tree)) || hasPrivateBadge(tree):
	default:
		return nil
	}
	return desktop.Protected.Errorf("this may be a private browsing window, so it is not remembered")
}

// qualifiedName matches, in any language, a browser's name at the end of a title
// with the remark that only its private and guest windows have.
var qualifiedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Chrom(e|ium)\s?[(（][^()（）]+[)）]$|— [^—]*Mozilla Firefox[^—]+$|— [^—]+Mozilla Firefox$`)
})

func titlesPrivate(title string) bool {
	return marksPrivate(title) || qualifiedName().MatchString(title)
}

func marksPrivate(label string) bool { return containsAny(strings.ToLower(label), privateWords) }

// browserPart returns what the browser added to the page's own title, so that a
// page about private browsing is not taken for it.
func browserPart(title string, tree *desktop.Element) string {
	for e := range tree.All() {
		if rest, ok := strings.CutPrefix(title, e.Name); ok && e.Role == desktop.Document && e.Name != "" && rest != "" {
			return rest
		}
	}
	return title
}

// hasPrivateBadge looks through the browser's own controls. Pages, tabs, menus and
// the address field hold the words of others, or offer to open a private window.
func hasPrivateBadge(e *desktop.Element) bool {
	const longestBadge = 40
	switch e.Role {
	case desktop.Document, desktop.Tab, desktop.Menu, desktop.MenuBar, desktop.Textbox, desktop.Combobox, desktop.List:
		return false
	case desktop.Button, desktop.Text, desktop.Image:
		if len(e.Name) <= longestBadge && marksPrivate(e.Name) {
			return true
		}
	}
	return slices.ContainsFunc(e.Children, hasPrivateBadge)
}
