// The console's pages are rendered by the server. Each of these modules adds one kind of behaviour to them.

import "./changes.js";
import "./forms.js";
import "./live.js";
import "./remarks.js";
import "./send.js";
