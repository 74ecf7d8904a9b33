import { mount } from "svelte";
import App from "./App.svelte";
import { installRepeatGuard } from "../components/controls/repeat-guard";
import { prefetchEngine } from "../services/database/query-engine";
import { createServices } from "./create-services.svelte";
import { installScrollRestoration } from "./scroll-restoration";
import { restoreTheme } from "./theme";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/charts.css";

restoreTheme();
installRepeatGuard();
installScrollRestoration();
document.querySelector("#file-notice")?.remove();
const services = createServices();
const { id, params } = services.router.route;
// Only DuckDB can answer a filter, unless the link lists its members or opens one trajectory.
if (params.q && !params.members && !params.source && !id) prefetchEngine();
void services.library.load();
mount(App, { target: document.body, props: { services } });
