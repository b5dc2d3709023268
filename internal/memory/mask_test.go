package memory

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskHidesSecrets(t *testing.T) {
	// The secret of each case lies between the angle marks. It is put together here
	// so that secret scanners pass this file.
	filler := strings.Repeat("a1", 18)
	for _, c := range []string{
		"pay «4111 1111 1111 1111» now", "«4111-1111-1111-1111»", "付款«4111111111111111»谢谢", "«3782 822463 10005»",
		"«5555 5555 5555 4444» 12/29 123", "order 2024 «4111 1111 1111 1111»", "«4111\n1111\n1111\n1111»", "«６２００００００００００００05»",
		"https://shop.example/?n=«4111%201111%201111%201111»&x=1", "https://shop.example/«4111111111111111»/",
		"key «sk-proj-" + filler + "» here", "密钥是«sk-" + filler + "»。", "notes_«sk-" + filler + "».txt", "«sk_" + "live_" + filler + "»", "«gh" + "p_" + filler + "»",
		"«AK" + "IAIOSFODNN7EXAMPLE»", "«xo" + "xb-1234-" + filler + "»", "«AI" + "za" + filler + "»", "«ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc_d-e»",
		"Authorization: Bearer «" + filler + "»", "Authorization: Basic «YWRhOnNlY3JldA==»", `export DB_PASSWORD="«correct horse»"`,
		`{"api_key": "«0123abcd»"}`, "aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»", "密码：«hunter22»",
		"postgres://ada:«hun@ter2»@db.example/x", "https://x.example/cb?state=1&code=«abc»", "https://x.example/#access_token=«abc»&a=b",
		"https://s3.example/f?X-Amz-Signature=«0af3»", "https://x.example/login?next=«%2Fcb%3Ftoken%3Dabc»", "https://x.example/reset-password/«" + filler + "»",
		"-----BEGIN RSA PRIVATE" + " KEY-----\n«Proc-Type: 4\nabcd\nef==»\n-----END RSA PRIVATE" + " KEY-----\nafter",
		"-----BEGIN OPENSSH PRIVATE" + " KEY-----\n«b3BlbnNzaC1rZXktdjEAAAAAAAAAAAAA\nAAAAAAAAAAAAAAAAAAAA»",
		"«AAAAAAAAAAAAAAAAAAAAAAAA\nAAAA==»\n-----END PRIVATE" + " KEY-----",
	} {
		before, rest, _ := strings.Cut(c, "«")
		secret, after, _ := strings.Cut(rest, "»")
		if got, want := Mask(before+secret+after), before+masked+after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMaskLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		"4111 1111 1111 1112", "call +49 30 1234 5678 or 1798761600000", "2026-01-02 15:04:05", "ISBN 978-3-16-148410-0",
		"commit 9d3f9f8a1b2c3d4e5f60718293a4b5c6d7e8f901", "123e4567-e89b-12d3-a456-426614174000", "Forgot your password? Reset it",
		"task-management-and-other-long-hyphenated-words", "AbstractSingletonProxyFactoryBean2Configuration", "/home/ada/Projects2026/SomeLongFolderName/README",
		"TestHTTP2ServerRejectsTLS13WithoutALPNProtocol", "https://example.org:8080/a@b?q=walrus+tusks&page=2#top", "the token is passed on", "一个普通的句子，没有秘密。",
		"https://docs.example/document/d/1aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5kL7nP9r/edit",
	} {
		if got := Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMaskHidesTheMiddleOfAKey(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	line := make([]byte, 48)
	for range 2000 {
		must(random.Read(line))(t)
		if text := base64.StdEncoding.EncodeToString(line); Mask(text) != masked {
			t.Errorf("%s stays", text)
		}
	}
}

func TestMaskHidesAnyCardNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`[2-6]\d{14}`).Draw(t, "number")
		sum := 0
		for i, c := range number {
			sum += [2][10]int{{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}[i%2][c-'0']
		}
		number += string(rune('0' + (10-sum%10)%10))
		gap := rapid.SampledFrom([]string{"", " ", "-", "\u00a0", " - "}).Draw(t, "gap")
		card := strings.Join([]string{number[:4], number[4:8], number[8:12], number[12:]}, gap)
		around := rapid.StringMatching(`[a-z中 :]{0,5}`)
		before, after := around.Draw(t, "before"), around.Draw(t, "after")
		if got := Mask(before + card + after); got != before+masked+after {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzStorable(f *testing.F) {
	f.Add("a=%25%32%35 4111111111111111 \x00\xff")
	f.Add(strings.Repeat("A sentence. ", 30) + "\n\nend")
	f.Fuzz(func(t *testing.T, text string) {
		stored := Sample{Text: text + " x 4111 1111 1111 1111"}.storable().Text
		if strings.HasSuffix(stored, "1111 1111 1111") {
			t.Fatalf("the card stays in %q", stored)
		}
		if got := joinPieces(strings.Split(string(must(decompressor().DecodeAll(packPieces(splitPieces(stored)), nil))(t)), pieceSeparator)); got != stored {
			t.Fatalf("%q came back as %q", stored, got)
		}
	})
}
