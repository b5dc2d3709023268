package desktop

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// ParseNumber reads the text of [SetValue] for an element that holds a number.
func ParseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, InvalidArguments.Errorf("this element holds a number. Give one such as 42 or 0.5")
	}
	return number, nil
}

// ShownNumber reads the number that a control shows, without its unit, as in
// " 45.00°", "$5" or "1,5 cm". A comma counts as a decimal point.
func ShownNumber(text string) (float64, bool) {
	digits := strings.TrimFunc(strings.NewReplacer(",", ".", "−", "-").Replace(text), func(r rune) bool {
		return !unicode.IsDigit(r) && r != '-' && r != '.'
	})
	f, err := strconv.ParseFloat(digits, 64)
	return f, err == nil
}

// RuneRange turns a range of text in UTF-16 units into [Element.Caret] and
// [Element.End]. Both are -1 unless each end lies between two runes of text.
func RuneRange(text string, from, to int) (caret, end int) {
	caret, end = -1, -1
	units, runes := 0, 0
	for _, r := range text + " " { // The end of the text is a place too.
		if units == from {
			caret = runes
		}
		if units == to {
			end = runes
		}
		if caret >= 0 && end >= 0 {
			return caret, end
		}
		units, runes = units+utf16.RuneLen(r), runes+1
	}
	return -1, -1
}
