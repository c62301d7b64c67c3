// The build puts the player's style sheets in place of the marks here and in later-styles.ts.
export const [styles, laterStyles] = [new CSSStyleSheet(), new CSSStyleSheet()];
styles.replaceSync("@@STYLES@@");
