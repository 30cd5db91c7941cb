// The operator's page: asks for the token, and keeps the dashboard fresh.
import { byId, onSubmit, setText } from '../dom';
import { messageOf } from '../errors';
import { isConfidential, takeToken } from '../secrets';
import { adminToken } from '../storage';
import { Api, WrongToken } from './api';
import { Dashboard, showHealth } from './dashboard';

const REFRESH_MS = 500;

const secret = byId('notice-secret', HTMLInputElement);
const dashboard = new Dashboard(new Api(''));

function askForToken(why: string): void {
    setText(byId('notice-text'), why);
    byId('dashboard').hidden = true;
    byId('notice').hidden = false;
    secret.value = '';
    secret.focus();
}

async function watch(token: string): Promise<void> {
    byId('notice').hidden = true;
    dashboard.api = new Api(token);
    for (;;) {
        try {
            await dashboard.refresh();
            adminToken.save(token);
            setText(byId('trouble'), '');
        } catch (error) {
            if (error instanceof WrongToken) return askForToken('The server does not accept that token.');
            showHealth('unreachable');
            setText(byId('trouble'), `Out of date: ${messageOf(error)}. Trying again…`);
        }
        await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
}

const known = takeToken() ?? adminToken.load();
if (!isConfidential(new URL(location.href))) {
    askForToken(
        'This connection is not encrypted, so this page will not send the token. Use https://, or a tunnel: ssh -L 7790:localhost:7790 HOST',
    );
    byId('notice-entry').hidden = true;
} else {
    onSubmit(byId('notice'), () => void watch(secret.value.trim()));
    if (known) void watch(known);
    else askForToken("It is in the file admin.token, in the server's data folder.");
}
