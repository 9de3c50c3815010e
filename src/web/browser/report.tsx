import { Report } from "./report/report.js";
import { mount } from "./shared/mount.js";

mount(<Report />);
