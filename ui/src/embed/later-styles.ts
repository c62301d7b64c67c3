// The styles of the views that a first picture does without.
import { laterStyles } from "./styles";

laterStyles.replaceSync("@@LATER_STYLES@@");
