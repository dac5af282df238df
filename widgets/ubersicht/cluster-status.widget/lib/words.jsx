// The card's labels are written in English. Their translations come with each document, from the binary's catalogue.
const STORAGE_KEY = 'cluster-status.translations';

// The last ones are kept, so that the card can still speak its user's language when the binary gives no answer.
function currentTranslations(document) {
  try {
    if (document) localStorage.setItem(STORAGE_KEY, JSON.stringify(document.translations || {}));
    return JSON.parse(localStorage.getItem(STORAGE_KEY)) || {};
  } catch (error) {
    return (error && document && document.translations) || {};
  }
}

/** Gives `say(english, ...values)`, which translates a label and puts the values in place of each `{}`. */
export function translatorFor(document) {
  const translations = currentTranslations(document);
  return (english, ...values) => {
    const pattern = typeof translations[english] === 'string' ? translations[english] : english;
    return pattern.replace(/\{\}/g, () => values.shift());
  };
}
