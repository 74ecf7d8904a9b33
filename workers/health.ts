import { expose } from "comlink";
import * as tasks from "../src/ui/features/health/health-tasks";

expose({ ...tasks });
