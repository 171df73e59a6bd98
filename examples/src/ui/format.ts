export const SHOP_ZONE = 'Asia/Shanghai';
/** The shop's own offset from UTC. Every time in the app is the shop's. */
export const SHOP_OFFSET = '+08:00';

function timeFormat(options: Intl.DateTimeFormatOptions): (time: string | number) => string {
  const format = new Intl.DateTimeFormat('en-GB', { ...options, timeZone: SHOP_ZONE });
  return (time) => format.format(new Date(time));
}

export const formatClock = timeFormat({ timeStyle: 'short' });
export const formatDate = timeFormat({ day: 'numeric', month: 'short' });
export const formatDay = timeFormat({ weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' });
export const formatMoment = timeFormat({ dateStyle: 'medium', timeStyle: 'short' });
export const formatCount = new Intl.NumberFormat('en').format;
export const formatShort = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
export const formatMoney = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'CNY',
  currencyDisplay: 'narrowSymbol',
}).format;
