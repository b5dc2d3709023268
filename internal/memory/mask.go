package memory

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"deskhand/internal/policy"
)

// masked stands where a secret was.
const masked = "[masked]"

// A secretRule finds one kind of secret: the first group of its pattern. The
// pattern runs only on lines that hold one of its hints, in lower case, which
// keeps a sample cheap.
type secretRule struct {
	hints   []string
	pattern *regexp.Regexp
}

var secretRules = sync.OnceValue(func() []secretRule {
	rule := func(hints, pattern string) secretRule {
		return secretRule{strings.Fields(hints), regexp.MustCompile(pattern)}
	}
	// A token may follow a URL escape, where there is no word boundary.
	const start = `(?:\b|_|%[0-9A-Fa-f]{2})`
	const value = `(?:"([^"]{4,})"|'([^']{4,})'|([^\s"'&;,]{4,}))`
	const names = `password|passwd|passphrase|secret|token|api[ _-]?key|(?:access|secret|private|account|license)[ _-]?key`
	return []secretRule{
		// Tokens that name their issuer.
		rule("sk- sk_ rk_ whsec_", start+`(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,})`),
		rule("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", `(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})`),
		rule("akia asia ltai", start+`(A[KS]IA[0-9A-Z]{16}|LTAI\w{12,})`),
		rule("aiza ya29. gocspx-", `(AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})`),
		rule("xox xapp-", `((?:xox[a-z]|xapp)-[\w-]{10,})`),
		rule("npm_ hf_ gsk_ shpat_ dop_v1_ xai- pypi-", start+`((?:npm_|hf_|gsk_|shpat_|dop_v1_|xai-)[A-Za-z0-9]{30,}|pypi-[\w-]{50,})`),
		rule("sg. age-secret-key-", `(SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-\w{20,})`),
		rule("eyj", `(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)`),
		// Values that their surroundings give away.
		rule("bearer", `(?i)\bbearer\s+([\w.~+/=-]{16,})`),
		rule("authorization", `(?i)authorization["']?\s*[:=]\s*["']?(?:basic|token)\s+([\w+/=-]{8,})`),
		rule("pass secret token key", `(?i)(?:`+names+`)["']?\s*(?::=|[:=])\s*`+value),
		rule("密码 密碼 密钥 口令 令牌", `(?:密码|密碼|密钥|口令|令牌)\s*[:：=]\s*([!-~]{4,})`),
		// Secrets in URLs.
		rule("://", `://[^\s/:@]*:([^\s/]+)@`),
		rule("=", `(?i)[?&#;](?:[\w.-]*(?:token|secret|password|passwd|signature|credential|api_?key|session_?id|[_-]key|[_-]code)`+
			`|key|code|sig|auth|authorization|pwd|pass|passcode|session|sid|phpsessid|jwt|otp|ticket|samlresponse)=([^\s&#"'<>]+)`),
		rule("hooks webhooks", `(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{16,})`),
		rule("/reset /verify /confirm /magic /invite /token", `(?i)/(?:reset|verify|confirm|magic|invite|token)[\w-]*/([\w-]*\d[\w-]{15,}|[\w-]{15,}\d[\w-]*)`),
	}
})

// Mask replaces card numbers, private keys, API tokens and the secrets in URLs.
func Mask(text string) string {
	lines := strings.Split(policy.MaskCards(maskPrivateKeys(text), masked), "\n")
	for i, line := range lines {
		lower := strings.ToLower(line)
		for _, rule := range secretRules() {
			if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				line = maskGroups(rule.pattern, line)
			}
		}
		lines[i] = maskRandom(maskEscaped(line))
	}
	return strings.Join(lines, "\n")
}

// maskGroups replaces whichever group of pattern took part in each match.
func maskGroups(pattern *regexp.Regexp, line string) string {
	var out strings.Builder
	at := 0
	for _, m := range pattern.FindAllStringSubmatchIndex(line, -1) {
		for g := 2; g < len(m); g += 2 {
			if m[g] >= 0 {
				out.WriteString(line[at:m[g]] + masked)
				at = m[g+1]
			}
		}
	}
	return out.String() + line[at:]
}

var parameterValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`=[^\s&#=]*[%+][^\s&#=]*`) })

// maskEscaped masks a URL parameter whose value holds a secret once unescaped.
func maskEscaped(line string) string {
	if !strings.Contains(line, "=") {
		return line
	}
	return parameterValue().ReplaceAllStringFunc(line, func(value string) string {
		plain, err := url.QueryUnescape(value[1:])
		if err == nil && Mask(plain) != plain {
			return "=" + masked
		}
		return value
	})
}

// maskPrivateKeys masks the body of a PEM, OpenSSH or PGP private key. Either
// marker may be scrolled out of view.
func maskPrivateKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	for _, pattern := range privateKeyPatterns() {
		text = maskGroups(pattern, text)
	}
	return text
}

var privateKeyPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const begin, end = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`, `-----END [A-Z0-9 ]*PRIVATE KEY`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?s)` + begin + `\s*(.+?)\s*` + end),
		regexp.MustCompile(begin + `\s*((?:\s*[\w+/=\\]{16,})+)`),
		regexp.MustCompile(`((?:[\w+/=\\]{16,}\s+)*[\w+/=\\]+)\s*` + end),
	}
})

// maskRandom masks long strings that look like random base64, which covers the
// middle of a private key and the tokens of issuers that no rule knows.
func maskRandom(line string) string {
	const shortest = 32
	var out strings.Builder
	at := 0
	for from := 0; from < len(line); from++ {
		to := from
		for to < len(line) && classOf(line[to]) != otherByte {
			to++
		}
		if run := line[from:to]; len(run) >= shortest {
			// The path of a URL is judged a part at a time, and stays useful.
			parts := []string{run}
			if from > 0 && (line[from-1] == '.' || line[from-1] == ':' && run[0] == '/') {
				parts = strings.Split(run, "/")
			}
			for i, part := range parts {
				documentID := i > 0 && (parts[i-1] == "d" || parts[i-1] == "folders")
				if len(part) >= shortest && !documentID && looksRandom(part) {
					parts[i] = masked
				}
			}
			out.WriteString(line[at:from] + strings.Join(parts, "/"))
			at = to
		}
		from = to
	}
	return out.String() + line[at:]
}

type byteClass uint8

const (
	otherByte byteClass = iota
	lowerByte
	upperByte
	digitByte
	joinByte
)

func classOf(c byte) byteClass {
	switch {
	case 'a' <= c && c <= 'z':
		return lowerByte
	case 'A' <= c && c <= 'Z':
		return upperByte
	case '0' <= c && c <= '9':
		return digitByte
	case c == '+' || c == '/' || c == '_' || c == '-':
		return joinByte
	default:
		return otherByte
	}
}

// looksRandom tells keys from identifiers, paths and hexadecimal hashes by how
// often the kind of character changes. A capital that starts a word is no change.
func looksRandom(run string) bool {
	var count [joinByte + 1]int
	changes, previous := 0, joinByte
	for i := range len(run) {
		class := classOf(run[i])
		count[class]++
		if class != previous && class != joinByte && previous != joinByte && (previous != upperByte || class != lowerByte) {
			changes++
		}
		previous = class
	}
	mixed := min(count[lowerByte], count[upperByte])*6 >= len(run)
	return mixed && (count[digitByte] > 0 && changes*100 >= len(run)*24 || count[upperByte]*3 >= len(run) && changes*5 >= len(run))
}
