/* Of eb-lite's software library. */
// The first line identifies this file as eb-lite's; see ASSET_MARKER in website.c.
// This script adds the search form, and expands the recipe that a link points to. The pages are
// readable without it.
'use strict';

// Returns the class by which style.css sorts a matching row: exact name matches first, then names
// that contain `searchTerm`, then the other rows.
function getRankClass(packageName, searchTerm) {
    if (!searchTerm) return '';
    if (packageName === searchTerm) return 'exact';
    return packageName.includes(searchTerm) ? 'named' : '';
}

function formatMatchCount(matchCount, rowCount) {
    if (matchCount === rowCount) return '';
    return matchCount ? `${matchCount} found` : 'Nothing matches.';
}

// The URL fragment stores the search, so that the browser's Back button restores it.
function enableSearch(form) {
    const { q: query, class: moduleClass } = form.elements;
    const rows = [...document.getElementById('packages').children].map((element) => ({
        element,
        name: element.firstChild.textContent.toLowerCase(),
        text: `${element.textContent} ${element.dataset.versions}`.toLowerCase(),
    }));

    const filterRows = () => {
        // A query may also be a module name or an easyconfig's filename.
        const terms = query.value.toLowerCase().replace(/\.eb\b/g, '').split(/[\s/]+|-(?=\d)/).filter(Boolean);
        let matchCount = 0;
        for (const { element, name, text } of rows) {
            const isMatch = terms.every((term) => text.includes(term))
                && (!moduleClass.value || element.dataset.class === moduleClass.value);
            element.hidden = !isMatch;
            element.className = isMatch ? getRankClass(name, terms[0]) : '';
            if (isMatch) matchCount++;
        }
        form.querySelector('output').value = formatMatchCount(matchCount, rows.length);
    };
    const restoreSearch = () => {
        const parameters = new URLSearchParams(location.hash.slice(1));
        query.value = parameters.get('q') ?? '';
        moduleClass.value = parameters.get('class') ?? '';
        filterRows();
    };

    form.addEventListener('input', () => {
        filterRows();
        history.replaceState(null, '', `#${new URLSearchParams(new FormData(form))}`);
    });
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        const selectors = ['.exact', '.named', ':not([hidden])'];
        const linksByRank = selectors.map((selector) => document.querySelector(`#packages li${selector} a`));
        linksByRank.find(Boolean)?.click();
    });
    addEventListener('hashchange', restoreSearch);
    form.hidden = false;
    if (location.hash) restoreSearch();
}

function expandTargetRecipe() {
    const target = document.querySelector('details:target');
    if (target) {
        target.open = true;
        target.scrollIntoView();
    }
}

const form = document.querySelector('form#search');
if (form) {
    enableSearch(form);
} else {
    addEventListener('hashchange', expandTargetRecipe);
    addEventListener('load', expandTargetRecipe);
}
