package parse

// isKeyword reports whether protoc takes the next word for a keyword. It reserves
// none: optional is a label where a field starts, and anywhere else it may name a
// package, a type or a field. rest is the text after the word.
func (p *place) isKeyword(word, rest string) bool {
	if p.tokens == 0 {
		return p.isFirstKeyword(word, rest)
	}
	return p.isLaterKeyword(word)
}

func (p *place) isFirstKeyword(word, rest string) bool {
	if len(p.extends) == 0 {
		return true // No field or enum value stands at the top level.
	}
	names, isMember := namesBeforeEquals(rest)
	switch {
	case word == "option":
		return !p.extends[len(p.extends)-1] // An extend block has no options.
	case isLabel(word) || word == "group":
		isEnumValue := isMember && names == 0
		return !isEnumValue
	}
	return !isMember
}

func (p *place) isLaterKeyword(word string) bool {
	isSecond := p.tokens == 1
	switch p.keyword {
	case "import":
		return true
	case "export", "local":
		return isSecond
	case "rpc":
		return word == "returns" && p.last == ')' || word == "stream" && p.last == '('
	}
	return word == "group" && isSecond && isLabel(p.keyword)
}

// namesBeforeEquals reports whether text has only words and dots before an equals
// sign, as a field or an enum value does, and counts the words.
func namesBeforeEquals(text string) (names int, found bool) {
	for at := blankEnd(text, 0); at < len(text); at = blankEnd(text, tokenEnd(text, at)) {
		switch c := text[at]; {
		case isWordByte(c):
			names++
		case c != '.':
			return names, c == '='
		}
	}
	return names, false
}

func isLabel(word string) bool { return word == "optional" || word == "required" || word == "repeated" }

// shapesDeclarations reports whether the parser tells declarations apart by a word.
func shapesDeclarations(word string) bool {
	switch word {
	case "syntax", "edition", "package", "import", "public", "weak", "option",
		"message", "enum", "service", "extend", "export", "local",
		"group", "oneof", "extensions", "reserved", "rpc", "returns", "stream":
		return true
	}
	return isLabel(word)
}
