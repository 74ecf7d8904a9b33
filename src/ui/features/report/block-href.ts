import { resolveBlockLink } from "../../../analysis/report/block-link";
import { formatRoute } from "../../../view-state/route";
import { useServices } from "../../app/service-context";
import { useSession } from "../../services/session/session";

/** Call during component initialisation. The function opens a block's link in the open study. */
export function useBlockHref(): (link: string) => string {
  const { library } = useServices();
  const { baseStudy, studySummary } = useSession();
  return (link) => formatRoute(resolveBlockLink(link, baseStudy.manifest, library.getRouteParams(studySummary)));
}
