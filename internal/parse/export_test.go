package parse

// Respell is respell.
func Respell(text string) string { return respell(text) }

// BothForms returns a reader for the compacted file and one for the whole. Unlike
// in Text, the second is no fallback for the first.
func BothForms(path, text string) (readShort, readWhole func() (*File, error), err error) {
	short, whole, err := scan(path, text)
	return newTextReader(path, text, short).read, newTextReader(path, text, whole).read, err
}
